/** Windows' code pages, with the languages that use each. The rest use the Western European one. */
const CODE_PAGES: readonly (readonly [string, string, RegExp])[] = [
  ['cp1250', 'Central European', /^(?:cs|sk|pl|hu|sl|hr|bs|ro|sq|sr-Latn)\b/],
  ['cp1251', 'Cyrillic', /-Cyrl/],
  ['cp1253', 'Greek', /-Grek/],
  ['cp1254', 'Turkish', /^(?:tr|az)\b/],
  ['cp1255', 'Hebrew', /-Hebr/],
  ['cp1256', 'Arabic', /-Arab/],
  ['cp1257', 'Baltic', /^(?:et|lv|lt)\b/],
  ['cp1258', 'Vietnamese', /^vi\b/],
  ['cp874', 'Thai', /-Thai/],
  ['cp932', 'Japanese', /-Jpan/],
  ['cp949', 'Korean', /-Kore/],
  ['gb18030', 'Simplified Chinese', /-Hans/],
  ['cp950', 'Traditional Chinese', /-Hant/],
  ['cp1252', 'Western European', /(?:)/]
];

/**
 * The encodings that a user's file may have, likeliest first. Bytes alone cannot tell one code page
 * from another, so only that of the user's language is a candidate.
 */
export function candidateEncodings(locale: string): string[] {
  const tag = new Intl.Locale(locale).maximize().toString();
  return ['utf_8', 'utf_32', 'utf_16', CODE_PAGES.find(([, , used]) => used.test(tag))![0]];
}

export function encodingName(encoding: string): string {
  const page = CODE_PAGES.find(([codec]) => codec === encoding);
  return page ? `Windows ${page[1]} (${encoding})` : encoding.replaceAll('_', '-').toUpperCase();
}
