export { createTodoTool, type TodoItem } from "./todo-tool.js";
