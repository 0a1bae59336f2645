import source from '../../python_kernel_helpers/inspection.py';
import type { Image } from '../llm/model';
import type { Kernel } from '../workspace/kernel';
import type { Output } from '../workspace/notebook';
import { IMAGE_TYPES } from '../workspace/outputs';

export const INSPECTION = { name: 'inspection', source };

/** Where helpers run: in the live kernel, or in a snapshot of it. */
export interface Helpers {
  readonly kernel: Pick<Kernel, 'call'>;
  readonly signal: AbortSignal;
}

/** The most characters of text in one tool result. */
export const PAGE = 8000;
export const MOST_IMAGES = 4;
/** Providers scale a larger image down themselves, after it has been paid for in upload time. */
const LONGEST_SIDE = 1500;
const LARGEST_IMAGE = 1_000_000;
/** The server drops a connection that sends the kernel a message of 10 MB. */
const LARGEST_MESSAGE = 8_000_000;

/**
 * Text from the notebook, without the secrets that only the kernel knows, such as those of a `.env`
 * file that a cell loaded. A person's own cells and outputs are never masked in place.
 */
export function masked({ kernel, signal }: Helpers, text: string): Promise<string> {
  return kernel.call(INSPECTION, 'echo', { text: text.slice(0, LARGEST_MESSAGE / 8) }, signal);
}

/** One page of a text, with a note on how to get the rest. */
export function page(text: string, offset: number, how: string): string {
  const end = offset + PAGE;
  const more = `\n[${text.length - end} more characters: ${how} with offset ${end}]`;
  return text.slice(offset, end) + (end < text.length ? more : '');
}

/** The start and end of a text, since an error comes last. */
export function abridge(text: string, how: string): string {
  if (text.length <= PAGE) return text;
  const head = PAGE * 0.7;
  const tail = text.length - PAGE * 0.3;
  return `${text.slice(0, head)}\n[${tail - head} characters left out: ${how} with offset ${head}]\n${text.slice(tail)}`;
}

function isSmall({ mime, data }: Image): boolean {
  if (mime !== 'image/png' || data.length > LARGEST_IMAGE || data.length < 32) return false;
  const header = new DataView(
    Uint8Array.from(atob(data.slice(0, 32)), c => c.charCodeAt(0)).buffer
  );
  return Math.max(header.getUint32(16), header.getUint32(20)) <= LONGEST_SIDE;
}

/** An image at a size fit for a model, or nothing if the kernel cannot scale it. */
export async function scaled(helpers: Helpers, image: Image): Promise<Image[]> {
  if (isSmall(image)) return [image];
  if (image.data.length > LARGEST_MESSAGE) return [];
  const args = { data: image.data, longest: LONGEST_SIDE };
  return helpers.kernel.call<string>(INSPECTION, 'shrink', args, helpers.signal).then(
    data => [{ mime: 'image/png', data }],
    () => []
  );
}

/** The first plots among a cell's outputs, and a note if some are left out. */
export async function plots(
  helpers: Helpers,
  outputs: readonly Output[]
): Promise<{ images: Image[]; note: string }> {
  const all = outputs.flatMap(output => {
    const mime = 'data' in output && IMAGE_TYPES.find(type => type in output.data);
    return mime ? [{ mime, data: String(output.data[mime]).replace(/\s/g, '') }] : [];
  });
  const images: Image[] = [];
  for (const image of all.slice(0, MOST_IMAGES)) images.push(...(await scaled(helpers, image)));
  const note = `\n[${images.length} of ${all.length} plots are shown. read_file shows a saved one.]`;
  return { images, note: images.length < all.length ? note : '' };
}
