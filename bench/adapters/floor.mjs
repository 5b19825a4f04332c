// The least a client can do: node:http, each message encoded once, and no validation, retries,
// aborts or events. It stores only when it is closed.
import fs from "node:fs";

// An ESM import would touch lazy getters and load undici.
const http = process.getBuiltinModule("node:http");
const END = Buffer.from("]}");

const dialects = {
  openai: {
    path: "/v1/chat/completions",
    tool: ({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    }),
    fold(event, reply, onText) {
      const { content, tool_calls } = event.choices[0].delta;
      if (content) onText(content);
      const call = tool_calls?.[0];
      if (call?.id) reply.call = { id: call.id, name: call.function.name };
      if (call) reply.args += call.function.arguments;
    },
    step: ({ id, name }, args, _input, content) => [
      {
        role: "assistant",
        tool_calls: [{ id, type: "function", function: { name, arguments: args } }],
      },
      { role: "tool", tool_call_id: id, content },
    ],
  },
  anthropic: {
    path: "/v1/messages",
    tool: ({ name, description, parameters }) => ({ name, description, input_schema: parameters }),
    fold({ delta, content_block }, reply, onText) {
      if (delta?.text) onText(delta.text);
      else if (delta?.partial_json) reply.args += delta.partial_json;
      else if (content_block?.type === "tool_use") reply.call = content_block;
    },
    step: ({ id, name }, _args, input, content) => [
      { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
    ],
  },
};

function post(url, body, onData) {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", headers: { "content-type": "application/json" } };
    const request = http.request(url, options, (response) => {
      let rest = "";
      response.setEncoding("utf8").on("end", resolve).on("error", reject);
      response.on("data", (more) => {
        const lines = (rest + more).split("\n");
        rest = lines.pop();
        for (const line of lines) if (line.startsWith("data: {")) onData(JSON.parse(line.slice(6)));
      });
    });
    request.on("error", reject).end(body);
  });
}

export async function open({ baseUrl, dialect, tools, history, dir, resume }) {
  const wire = dialects[dialect];
  const settings = { model: "mock", stream: true, max_tokens: 4096, tools: tools.map(wire.tool) };
  const parts = [Buffer.from(`${JSON.stringify(settings).slice(0, -1)},"messages":[`)];
  const file = `${dir}/session.jsonl`;
  const messages = resume
    ? fs
        .readFileSync(file, "utf8")
        .split("\n")
        .map((line) => JSON.parse(line))
    : history.map(({ role, text }) => ({ role, content: text }));

  async function ask(onDelta) {
    for (let index = parts.length - 1; index < messages.length; index++) {
      parts.push(Buffer.from((index ? "," : "") + JSON.stringify(messages[index])));
    }
    const reply = { text: "", args: "", call: null };
    const onText = (text) => {
      reply.text += text;
      onDelta(text);
    };
    await post(baseUrl + wire.path, Buffer.concat([...parts, END]), (event) =>
      wire.fold(event, reply, onText),
    );
    return reply;
  }

  return {
    async send(prompt, onDelta) {
      messages.push({ role: "user", content: prompt });
      let reply = await ask(onDelta);
      while (reply.call) {
        const input = JSON.parse(reply.args);
        const result = tools.find(({ name }) => name === reply.call.name).run(input);
        messages.push(...wire.step(reply.call, reply.args, input, result));
        reply = await ask(onDelta);
      }
      messages.push({ role: "assistant", content: reply.text });
      return reply.text;
    },
    close() {
      fs.mkdirSync(dir, { recursive: true });
      fs.writeFileSync(file, messages.map((message) => JSON.stringify(message)).join("\n"));
    },
  };
}
