import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");

function isIn(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

/** An IPv6 address that only wraps an IPv4 one is judged as that. */
function unwrapped(text: string): Address {
  const address = ipaddr.process(text);
  return isIn(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

function isPublic(address: Address): boolean {
  return address.range() === "unicast" && (address.kind() === "ipv4" || isIn(address, GLOBAL_IPV6));
}

/** Whether a connection may go to `address`, which is what `hostname` resolved to. */
export function mayConnect(
  hostname: string,
  address: string,
  allowPrivate: boolean | readonly string[] = false,
): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = unwrapped(address);
  if (isPublic(parsed)) return true;
  if (typeof allowPrivate === "boolean") return allowPrivate;
  return allowPrivate.some((entry) => {
    if (ipaddr.isValidCIDR(entry)) return isIn(parsed, ipaddr.parseCIDR(entry));
    if (ipaddr.isValid(entry)) return unwrapped(entry).toString() === parsed.toString();
    return entry.toLowerCase() === hostname;
  });
}
