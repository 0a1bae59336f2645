// What the test server lists, in the providers' formats. The names are invented, so that no table
// of real ones could pass a test.

const can = (supported: boolean) => ({ supported });

function claude(id: string, line: string, more: { old?: boolean; lifecycle?: string } = {}) {
  const { old = false, lifecycle = 'active' } = more;
  return {
    type: 'model',
    id,
    display_name: id.replaceAll('-', ' ').replace(/\b\w/g, letter => letter.toUpperCase()),
    line,
    lifecycle,
    max_input_tokens: 200_000,
    max_tokens: old ? 8192 : 64_000,
    capabilities: {
      image_input: can(!old),
      structured_outputs: can(!old),
      effort: { supported: !old, low: can(!old) },
      thinking: { supported: true, types: { adaptive: can(!old), enabled: can(old) } }
    }
  };
}

export const CLAUDE_MODELS = [
  claude('claude-costly', 'fable'),
  claude('claude-ending', 'sonnet', { lifecycle: 'deprecated' }),
  claude('claude-fast', 'haiku'),
  claude('claude-capable', 'sonnet'),
  claude('claude-old', 'sonnet', { old: true }),
  claude('claude-retired', 'opus', { lifecycle: 'retired' })
];

/** As llama.cpp and Ollama list theirs. */
export const LOCAL_MODELS = [
  { id: 'tiny-embed:latest', object: 'model' },
  { id: 'someone/tiny-chat:latest', object: 'model', meta: { n_ctx: 16_384 } }
];

function gemini(id: string, description: string, methods = ['generateContent', 'countTokens']) {
  return {
    name: `models/${id}`,
    displayName: id.replaceAll('-', ' '),
    description,
    inputTokenLimit: 1_048_576,
    outputTokenLimit: 65_536,
    supportedGenerationMethods: methods,
    thinking: !id.includes('-2.')
  };
}

export const GEMINI_MODELS = [
  gemini('gemini-2.9-flash', 'An older model.'),
  gemini('gemini-7-quick', 'Built for speed.'),
  gemini('gemini-7-capable', 'Our frontier model.'),
  gemini('gemini-7.1-flash-lite', 'The smallest model.'),
  gemini('gemini-8-pro-preview', 'A preview.'),
  gemini('gemini-8-flash-image', 'Draws pictures.'),
  gemini('gemini-8-flash-tts', 'Speaks.'),
  gemini('gemini-8-vectors', 'Embeds text.', ['embedContent']),
  gemini('lyria-9', 'Makes music.')
];
