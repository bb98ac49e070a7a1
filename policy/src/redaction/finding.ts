/** Where a secret lies in a text. It never holds the secret itself. */
export interface Finding {
  kind: string;
  start: number;
  end: number;
}
