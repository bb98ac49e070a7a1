import { hasCode, messageOf, NyxError } from '@nythronix/kit/common/errors';
import { connectGateway, type GatewayClient, type GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import { CommanderError } from 'commander';
import type { CompatServiceDefinition } from 'nice-grpc';
import { inert } from './display/text.ts';
import { type JsonCodec, jsonOf } from './jsonOf.ts';
import { loadProfile, type LoadedProfile } from './profiles.ts';

const USAGE_EXIT_CODE = 2;

/** What every command shares: the profile, the connection, and the two ways to print. */
export class Cli {
  readonly isJson: boolean;
  profileName: string | undefined = process.env['NYX_PROFILE'] || undefined;
  /** `exec` uses 255, as ssh does, to tell its own failures from the command's. */
  failureExitCode = 1;
  private connection: GatewayConnection | undefined;

  constructor(isJson: boolean) {
    this.isJson = isJson;
  }

  useProfile(name: string): void {
    this.profileName = name;
  }

  profile(): LoadedProfile {
    return loadProfile(this.profileName);
  }

  client<Definition extends CompatServiceDefinition>(definition: Definition): GatewayClient<Definition> {
    if (!this.connection) {
      const profile = this.profile();
      this.connection = connectGateway(profile, profile.token);
    }
    return this.connection.client(definition);
  }

  /** Commands are declared before the profile is known, and most never run. */
  lazyClient<Definition extends CompatServiceDefinition>(definition: Definition): () => GatewayClient<Definition> {
    return () => this.client(definition);
  }

  /** Prints a message in protobuf's JSON spelling, or for a person. */
  print<Message>(
    codec: JsonCodec<Message>,
    message: Message | undefined,
    forPeople: (message: Message) => string,
  ): void {
    if (message === undefined) throw new Error("The server's answer is incomplete.");
    this.printValue(jsonOf(codec, message), () => forPeople(message));
  }

  printValue(json: unknown, forPeople: () => string): void {
    const text = this.isJson ? JSON.stringify(json) : inert(forPeople());
    if (text !== '') process.stdout.write(`${text}\n`);
  }

  /** For a command whose answer is empty. */
  done(sentence: string): void {
    this.printValue({}, () => sentence);
  }

  /** A word to the person, kept out of a script's input. */
  note(text: string): void {
    process.stderr.write(`${inert(text)}\n`);
  }

  fail(error: unknown): void {
    const isUsage = error instanceof CommanderError || hasCode(error, 'cli.usage');
    const code = error instanceof NyxError ? error.code : isUsage ? 'cli.usage' : 'cli.failed';
    const message = error instanceof CommanderError ? usageMessage(error) : messageOf(error);
    if (this.isJson) process.stdout.write(`${JSON.stringify({ error: { code, message } })}\n`);
    else this.note(`nyx: ${message} (${code})`);
    process.exitCode = isUsage ? USAGE_EXIT_CODE : this.failureExitCode;
  }

  close(): void {
    this.connection?.close();
  }
}

function usageMessage(error: CommanderError): string {
  return error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
}
