import type { Cell, MimeBundle, Output } from '../workspace/notebook';
import { IMAGE_TYPES } from '../workspace/outputs';
import type { Card } from './card';

/** An SVG is kept as text, so that it is masked like any other. */
export type Picture = { readonly mime: string; readonly base64: string } | { readonly svg: string };

export type Plot = Picture & {
  readonly cellId: string;
  /** Its position among the cell's outputs. */
  readonly output: number;
  /** The words of its step. */
  readonly title: string;
};

/** Each is known by one of its types, or by the call in its HTML that draws. */
const FORMS: readonly (readonly [form: string, type: RegExp, html?: RegExp])[] = [
  ['Plotly', /vnd\.plotly/, /Plotly\.newPlot/],
  ['Altair', /vnd\.vega/, /vegaEmbed/],
  ['HoloViews', /vnd\.holoviews_exec/],
  ['Bokeh', /vnd\.bokehjs_exec/, /Bokeh\.embed/],
  ['Folium', /(?!)/, /\bL\.map\(/],
  ['PDF', /^application\/pdf$/],
  ['GIF', /^image\/gif$/],
  ['WebP', /^image\/webp$/]
];

const dataOf = (output: Output): MimeBundle => ('data' in output ? output.data : {});

export function pictureOf(output: Output): Picture | undefined {
  const data = dataOf(output);
  const mime = IMAGE_TYPES.find(type => typeof data[type] === 'string');
  if (mime) return { mime, base64: data[mime] as string };
  const svg = data['image/svg+xml'];
  return typeof svg === 'string' ? { svg } : undefined;
}

function formOf(output: Output): string | undefined {
  const data = dataOf(output);
  const known = FORMS.find(
    ([, type, html]) =>
      Object.keys(data).some(mime => type.test(mime)) || html?.test(String(data['text/html']))
  );
  // Widgets and scripts are also progress bars and tables, so their text has to name a plot.
  const isPlot = /^<?(?:Figure(?:Widget)?|Map|Canvas)[ (]/.test(String(data['text/plain']));
  return known?.[0] ?? (isPlot && Object.keys(data).length > 1 ? 'Jupyter Widgets' : undefined);
}

export function plotsOf(card: Card, cellOf: (id: string) => Cell | undefined): Plot[] {
  return card.steps.flatMap(({ text: title, cellIds }) =>
    cellIds.flatMap(cellId =>
      (cellOf(cellId)?.outputs ?? []).flatMap((shown, output) => {
        const picture = pictureOf(shown);
        return picture ? { ...picture, cellId, output, title } : [];
      })
    )
  );
}

/** The library or the format of each plot that has no still picture. */
export function missingPlotsOf(card: Card, cellOf: (id: string) => Cell | undefined): string[] {
  const outputs = card.cellIds.flatMap(id => cellOf(id)?.outputs ?? []);
  return outputs.flatMap(output => (!pictureOf(output) && formOf(output)) || []);
}

/** Only for an `<img>`, in which an SVG can neither run nor fetch anything. */
export function pictureUrl(picture: Picture): string {
  if ('base64' in picture)
    return `data:${picture.mime};base64,${picture.base64.replace(/\s/g, '')}`;
  // A browser draws none without its namespace, and half of a surrogate pair cannot be encoded.
  const svg = picture.svg
    .trimStart()
    .replace(/<svg\b([^>]*)/, (tag, rest: string) =>
      /\sxmlns\s*=/.test(rest) ? tag : `<svg xmlns="http://www.w3.org/2000/svg"${rest}`
    )
    .replace(/\p{Surrogate}/gu, '\uFFFD');
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
