// Records and summaries are the text of `JSON.stringify`, which escapes NUL and lone surrogates.
// `jsonb` would refuse both, and reorder the keys on which providers' prompt caches depend.
// Only the key is indexed, and pages keep room, so that appends and renewals update a row in place.
const FIRST = `
  CREATE TABLE $schema.sessions (
    id text COLLATE "C" PRIMARY KEY,
    length integer NOT NULL DEFAULT 0,
    owner uuid,
    expires_at timestamptz,
    updated_at timestamptz NOT NULL DEFAULT now(),
    name_json text,
    first_prompt_json text
  ) WITH (fillfactor = 70);

  CREATE TABLE $schema.records (
    session_id text COLLATE "C",
    position integer,
    json text NOT NULL,
    PRIMARY KEY (session_id, position)
  );`;

export const SESSION_TABLES = { name: "session", migrations: [FIRST] };
