/** The code goes in the fragment, which a browser sends to no server. */
export function linkTo(publicUrl: string, code: string): { code: string; url: string } {
  return { code, url: `${publicUrl}/invite/#${code}` };
}
