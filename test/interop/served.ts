// Publishes the coding tools over stdio, in the folder named by its argument.
import { toolBox } from "continuo";
import { serveMcp } from "continuo/interop";

await serveMcp({ tools: toolBox("coding"), workspace: process.argv[2] });
