import type { Box, renderToString, Text } from "ink";
import type { createElement } from "react";

/** The parts of Ink and React in use. They are passed in, so that no module imports a peer. */
export type Toolkit = {
  readonly Box: typeof Box;
  readonly Text: typeof Text;
  readonly renderToString: typeof renderToString;
  readonly h: typeof createElement;
};
