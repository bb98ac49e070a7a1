/** Calls a list RPC until its last page. */
export async function allPages<Answer extends { nextPageToken: string }>(
  list: (page: { pageSize: number; pageToken: string }) => Promise<Answer>,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  let pageToken = '';
  do {
    const answer = await list({ pageSize: 500, pageToken });
    answers.push(answer);
    pageToken = answer.nextPageToken;
  } while (pageToken);
  return answers;
}
