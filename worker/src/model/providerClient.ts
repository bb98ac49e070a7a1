import OpenAI, { APIError } from 'openai';

/** The library looks for a failure's cause only where OpenAI puts it. This keeps the whole body, for any provider's. */
export class ProviderClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return APIError.generate(status, { error: body }, text, headers);
  }
}
