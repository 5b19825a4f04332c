import { expect, it } from "vitest";
import { mayConnect } from "../../../src/capabilities/web/address-rule.js";

it.each([
  ...["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"],
  ...["100.64.0.1", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0"],
  ...["fd00::1", "fec0::1", "ff02::1", "::ffff:127.0.0.1", "::ffff:a00:1", "::a00:1"],
  ...["64:ff9b::a00:1", "2002:a00:1::", "not an address"],
])("refuses %s", (address) => expect(mayConnect("a.test", address)).toBe(false));

it.each(["93.184.215.14", "172.32.0.1", "2606:2800::1", "::ffff:5db8:d70e", "64:ff9b::5db8:d70e"])(
  "accepts %s",
  (address) => expect(mayConnect("a.test", address)).toBe(true),
);

it("opens only the names, addresses and ranges that the host lists", () => {
  const open = ["Wiki.internal", "0:0::1", "10.1.0.0/16"];
  expect(mayConnect("wiki.internal", "192.168.0.9", open)).toBe(true);
  expect(mayConnect("a.test", "::1", open)).toBe(true);
  expect(mayConnect("a.test", "::ffff:10.1.2.3", open)).toBe(true);
  expect(mayConnect("a.test", "10.2.0.1", open)).toBe(false);
  expect(mayConnect("a.wiki.internal", "192.168.0.9", open)).toBe(false);
  expect(mayConnect("a.test", "10.2.0.1", true)).toBe(true);
});
