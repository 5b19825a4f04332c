/**
 * A llama-architecture model that is only a next-token table, to test protocols on real servers.
 * Embeddings are one-hot, attention and feed-forward weights are zero, and the output matrix maps
 * each token to its successor. One byte of a prompt is one token.
 */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { encodeGguf, field, type Tensor } from "./gguf.js";
import { JINJA_TEMPLATE } from "./replies.js";
import { Vocabulary } from "./vocabulary.js";

/** One narrow head keeps long prompts quick. */
const HEAD = 32;
const FEED_FORWARD = 32;
/** Far enough ahead of the rest that temperature changes nothing. */
const LOGIT = 100;

function tensor(name: string, shape: readonly number[], fill = 0): Tensor {
  const size = shape.reduce((product, side) => product * side);
  return { name: `${name}.weight`, shape, values: new Float32Array(size).fill(fill) };
}

function weights({ tokens, successors, end }: Vocabulary, width: number): Tensor[] {
  const embedding = tensor("token_embd", [width, tokens.length]);
  const output = tensor("output", [width, tokens.length]);
  const inTable = [...successors.keys()];
  for (const token of tokens.keys()) {
    // Dimension 0 stands for every token outside the table, and ends the reply.
    const dimension = inTable.indexOf(token) + 1;
    embedding.values[token * width + dimension] = 1;
    output.values[(successors.get(token) ?? end) * width + dimension] = LOGIT / Math.sqrt(width);
  }
  return [
    embedding,
    tensor("blk.0.attn_norm", [width], 1),
    ...["q", "k", "v"].map((part) => tensor(`blk.0.attn_${part}`, [width, HEAD])),
    tensor("blk.0.attn_output", [HEAD, width]),
    tensor("blk.0.ffn_norm", [width], 1),
    tensor("blk.0.ffn_gate", [width, FEED_FORWARD]),
    tensor("blk.0.ffn_up", [width, FEED_FORWARD]),
    tensor("blk.0.ffn_down", [FEED_FORWARD, width]),
    tensor("output_norm", [width], 1),
    output,
  ];
}

function metadata(vocabulary: Vocabulary, width: number): Record<string, Buffer> {
  return {
    "general.architecture": field.string("llama"),
    "general.name": field.string("tiny"),
    "general.file_type": field.u32(0),
    "llama.vocab_size": field.u32(vocabulary.tokens.length),
    "llama.context_length": field.u32(131_072),
    "llama.embedding_length": field.u32(width),
    "llama.block_count": field.u32(1),
    "llama.feed_forward_length": field.u32(FEED_FORWARD),
    "llama.attention.head_count": field.u32(1),
    "llama.attention.head_count_kv": field.u32(1),
    "llama.attention.key_length": field.u32(HEAD),
    "llama.attention.value_length": field.u32(HEAD),
    "llama.attention.layer_norm_rms_epsilon": field.f32(1e-6),
    "llama.rope.dimension_count": field.u32(HEAD),
    "tokenizer.ggml.model": field.string("gpt2"),
    "tokenizer.ggml.pre": field.string("gpt-2"),
    "tokenizer.ggml.tokens": field.strings(vocabulary.tokens),
    "tokenizer.ggml.token_type": field.integers(vocabulary.types),
    "tokenizer.ggml.merges": field.strings(vocabulary.merges),
    "tokenizer.ggml.bos_token_id": field.u32(vocabulary.start),
    "tokenizer.ggml.eos_token_id": field.u32(vocabulary.end),
    "tokenizer.ggml.add_bos_token": field.bool(false),
    "tokenizer.chat_template": field.string(JINJA_TEMPLATE),
  };
}

/** Writes `tiny.gguf` into `dir`, and gives its path. */
export async function writeTinyModel(dir: string): Promise<string> {
  const vocabulary = new Vocabulary();
  const width = Math.ceil((vocabulary.successors.size + 1) / 64) * 64;
  const file = join(dir, "tiny.gguf");
  await writeFile(file, encodeGguf(metadata(vocabulary, width), weights(vocabulary, width)));
  return file;
}
