export { type BashToolOptions, createBashTool } from "./bash-tool.js";
export { type LocalShellOptions, localShell } from "./local-shell.js";
export { createProcessTool, type ProcessToolOptions } from "./process-tool.js";
export { type CommandResult, type RunCommandOptions, runCommand } from "./run-command.js";
export { type SandboxShellOptions, sandboxShell } from "./sandbox-shell.js";
export type { CommandToolOptions } from "./tool-setting.js";
