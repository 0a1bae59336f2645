/** Text as Markdown that shows just that text, on one line. */
export function escapeMarkdown(text: string): string {
  return (
    text
      .replace(/\s+/g, ' ')
      // An underscore inside a word is never emphasis.
      .replace(/[\\`*[\]<|~&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
      // These start a block only at the start of a line.
      .replace(/^( ?)([>#+-])/, '$1\\$2')
      .replace(/^( ?\d+)([.)])(?= |$)/, '$1\\$2')
      // JupyterLab looks for formulas before it reads backslashes.
      .replaceAll('$', '&#36;')
  );
}

const LOCAL_IMAGE = /^!\[[^[\]\n\\`$]*\]\((?!\/)[\w./%-]+\.(?:png|jpe?g)\)/;

/**
 * Markdown that runs no script and loads nothing remote, in whatever viewer. A space breaks up each
 * tag and each image that is not a local file. That needs no parser, so no viewer can read it
 * differently, and code such as `a<b` keeps its meaning.
 */
export function inertMarkdown(markdown: string): string {
  return markdown
    .replace(/<(?=[a-z/!?])/gi, '< ')
    .replace(/!(?=\[)/g, (_, at: number, all: string) =>
      LOCAL_IMAGE.test(all.slice(at)) ? '!' : '! '
    )
    .replace(/((?:```|~~~)[ \t]*)mermaid/gi, '$1text');
}
