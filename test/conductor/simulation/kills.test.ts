import { it } from "vitest";
import { survivesKills } from "./kills.js";

it("loses nothing and repeats nothing when its process is killed", async () => {
  await survivesKills(2, 0);
});
