import { ApiError, GoogleGenAI, type Model as Listed } from '@google/genai';
import { NO_KEY, type Connection, type ListOffers, type Offer } from './adapter';
import { Failure } from './failure';
import { readReply } from './gemini-reply';
import { toParams } from './gemini-request';

// Gemini's list has no field for what a model produces, its tier or its lifecycle. The words of
// its name and description are all that there is to go by.
const NOT_FOR_CHAT =
  /embed|image|banana|omni|video|audio|tts|speech|live|transcribe|robotics|computer.use/i;
const UNSETTLED = /preview|\bexp\b|experimental|latest/i;
const ENDING = /deprecated|discontinued|retir/i;
const CAPABLE = /\bpro\b|frontier|flagship|most (?:capable|advanced|intelligent)/i;
const FAST = /flash|fast|speed|efficien|latency/i;
const SMALLEST = /\blite\b/i;

function clientFor({ baseUrl, fetch }: Connection): GoogleGenAI {
  // In Node, the environment would otherwise choose the platform and the version.
  return new GoogleGenAI({
    apiKey: NO_KEY,
    vertexai: false,
    apiVersion: 'v1',
    httpOptions: { baseUrl, fetch }
  });
}

export const listOffers: ListOffers = async connection => {
  const listed: Listed[] = [];
  const config = { pageSize: 1000, abortSignal: connection.signal };
  for await (const model of await clientFor(connection).models.list({ config })) {
    // The SDK yields undefined for a page of which the administrator allows no model.
    if (model) listed.push(model);
  }
  return listed
    .filter(
      model =>
        idOf(model).startsWith('gemini') &&
        model.supportedActions?.includes('generateContent') &&
        !NOT_FOR_CHAT.test(`${model.name} ${model.displayName}`)
    )
    .sort((a, b) => (generationOf(b) ?? 0) - (generationOf(a) ?? 0))
    .map(toOffer);
};

function idOf(model: Listed): string {
  return (model.name ?? '').replace(/^models\//, '');
}

/** An alias has none. */
function generationOf(model: Listed): number | undefined {
  const [, major, minor = '0'] = /^gemini-(\d+)(?:\.(\d+))?/.exec(idOf(model)) ?? [];
  return major === undefined ? undefined : Number(major) + Number(minor) / 100;
}

function toOffer(model: Listed): Offer {
  const id = idOf(model);
  const generation = generationOf(model);
  const is = (words: RegExp): number => Number(words.test(`${id} ${model.description}`));
  const dependable = [-is(ENDING), -Number(UNSETTLED.test(id)), -Number(SMALLEST.test(id))];
  const abilities = {
    id,
    thinks: model.thinking ?? false,
    imagesInResults: generation === undefined || generation >= 3
  };
  return {
    info: {
      provider: 'gemini',
      id,
      name: model.displayName || id,
      contextWindow: model.inputTokenLimit
    },
    fit: {
      agent: [...dependable, generation ?? 0, is(CAPABLE)],
      summary: [...dependable, is(FAST), generation ?? 0]
    },
    async send(request, connection, onProgress) {
      const params = toParams(request, abilities, connection.signal);
      const chunks = await clientFor(connection).models.generateContentStream(params);
      try {
        return await readReply(chunks, onProgress);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        // The SDK keeps the body of an error in mid-stream only at the end of its message.
        throw Failure.ofProvider(JSON.parse(error.message.slice(error.message.indexOf('{'))));
      }
    }
  };
}
