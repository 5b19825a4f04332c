import { placesOf } from "../boot/places.js";
import { readSettings } from "../boot/settings.js";
import { describePrivileges, grantTrust, revokeTrust } from "../boot/trust.js";
import type { Flags, Io } from "../contract.js";
import { screenOn } from "../output/screen.js";

export async function trust(io: Io, flags: Flags & { readonly revoke?: boolean }): Promise<void> {
  const places = await placesOf(flags, io);
  const screen = screenOn(io.stdout, io);
  if (flags.revoke) {
    await revokeTrust(places);
    return screen.line(`${places.workspace} is not trusted.`);
  }
  const [, project] = await readSettings(places);
  const privileges = describePrivileges(project);
  if (!privileges) return screen.line(`Nothing in ${places.projectSettings} needs trust.`);
  await grantTrust(places, project);
  screen.line(`Trusted, until they change, in ${places.projectSettings}:\n${privileges}`);
}
