/** An expression's value in a workspace's kernel, as text. No cell runs, so no hook sees it. */
export async function evaluate({ connection }, value) {
  const request = { code: '', silent: true, user_expressions: { value } };
  const { content } = await connection.requestExecute(request).done;
  const result = content.user_expressions?.value ?? content;
  if (!result.data) throw new Error(`${result.ename}: ${result.evalue}`);
  return result.data['text/plain'];
}
