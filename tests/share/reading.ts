import { DomUtils, parseDocument } from 'htmlparser2';

/** The text of an exported report's body, without its script. */
export function textOf(html: string) {
  const parts = DomUtils.getElementsByTagName(
    name => /^(header|main|footer)$/.test(name),
    parseDocument(html)
  );
  return DomUtils.textContent(parts);
}
