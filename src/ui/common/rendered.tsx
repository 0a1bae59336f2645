import { OutputModel, type IRenderMimeRegistry } from '@jupyterlab/rendermime';
import type { ReadonlyPartialJSONObject } from '@lumino/coreutils';
import { Widget } from '@lumino/widgets';
import * as React from 'react';
import { inertMarkdown } from '../../agent/markdown';
import { pictureOf, pictureUrl } from '../../summary/plots';
import { inertOutputs } from '../../workspace/inert';
import type { Output } from '../../workspace/notebook';
import { useDocument, useHost } from '../hooks';

/** In order of preference. JupyterLab gives streams and errors the two `vnd` types. */
const SHOWN_TYPES = [
  'text/html',
  'application/vnd.jupyter.stdout',
  'application/vnd.jupyter.stderr',
  'text/plain'
];

function render(
  rendermime: IRenderMimeRegistry,
  host: HTMLElement,
  mime: string,
  data: ReadonlyPartialJSONObject
): () => void {
  const renderer = rendermime.createRenderer(mime);
  Widget.attach(renderer, host);
  void renderer.renderModel(rendermime.createModel({ data, trusted: false }));
  return () => renderer.dispose();
}

export const Markdown = React.memo(function Markdown({ text }: { text: string }) {
  const { rendermime } = useDocument();
  const ref = React.useRef<HTMLDivElement>(null);
  React.useLayoutEffect(() => {
    const mime = 'text/markdown';
    return render(rendermime, ref.current!, mime, { [mime]: inertMarkdown(text) });
  }, [rendermime, text]);
  return <div className="muse-Markdown" ref={ref} />;
});

function TextOutput({ output }: { output: Output }): JSX.Element {
  const { rendermime } = useDocument();
  const ref = React.useRef<HTMLDivElement>(null);
  React.useLayoutEffect(() => {
    const data = OutputModel.getData(inertOutputs([output])[0] as never);
    const mime = SHOWN_TYPES.find(type => type in data);
    return mime ? render(rendermime, ref.current!, mime, data) : undefined;
  }, [rendermime, output]);
  return <div className="muse-Output" ref={ref} />;
}

export const RenderedOutput = React.memo(function RenderedOutput({ output }: { output: Output }) {
  const { trans } = useHost();
  const picture = pictureOf(output);
  if (!picture) return <TextOutput output={output} />;
  return (
    <div className="muse-Output">
      <img src={pictureUrl(picture)} alt={trans.__('A picture that the code drew')} />
    </div>
  );
});

export const Python = React.memo(function Python({ code }: { code: string }) {
  const { languages } = useHost();
  const ref = React.useRef<HTMLElement>(null);
  React.useLayoutEffect(() => {
    const host = ref.current!;
    host.textContent = code;
    const highlighted = document.createElement('span');
    let current = true;
    void languages?.highlight(code, languages.findBest('python'), highlighted).then(() => {
      if (current) host.replaceChildren(highlighted);
    });
    return () => void (current = false);
  }, [languages, code]);
  return <code ref={ref} />;
});
