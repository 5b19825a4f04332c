import { connect } from "continuo/view";
import { type ReactNode, StrictMode, useMemo, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { Chat } from "./chat.js";
import { Header } from "./header.js";
import { newSessionId, Sidebar } from "./sidebar.js";
import "./styles/shell.css";
import "./styles/rows.css";
import "./styles/tools.css";
import "./styles/narrow.css";

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function currentSessionId(): string {
  if (!location.hash) history.replaceState(null, "", `#${newSessionId()}`);
  return location.hash.slice(1);
}

function App(): ReactNode {
  const sessionId = useSyncExternalStore(onHashChange, currentSessionId);

  // These two lines are all the plumbing that there is.
  const session = useMemo(
    () => connect(`/api/sessions/${encodeURIComponent(sessionId)}`),
    [sessionId],
  );
  const view = useSyncExternalStore(session.subscribe, session.getSnapshot);

  return (
    <>
      <Sidebar
        current={sessionId}
        revision={`${view.busy} ${view.rows[0]?.key} ${view.connection}`}
      />
      <main>
        <Header view={view} />
        <Chat key={sessionId} session={session} view={view} />
      </main>
    </>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
