export { connect } from "./connect.js";
export type {
  AssistantRow,
  CondenseRow,
  FaultRow,
  NoteRow,
  Row,
  SignalSource,
  ToolRow,
  ToolStatus,
  UserRow,
  View,
  ViewSignal,
  ViewStore,
} from "./contract.js";
export { emptyView, reduceView } from "./reduce-view.js";
export {
  type ConnectOptions,
  type RemoteSession,
  type RemoteView,
  SessionRequestError,
} from "./remote-contract.js";
export { viewStore } from "./view-store.js";
