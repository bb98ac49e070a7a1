import { join } from 'node:path';
import { writeJsonFile } from '@nythronix/deploy/jsonFile';
import type { GatewayClient, GatewayConnection } from '@nythronix/kit/client/gatewayClient';
import type { Principal } from '@nythronix/kit/service/principal';
import { SessionServiceDefinition, type SignedIn } from '@nythronix/proto/identity';
import type { CompatServiceDefinition } from 'nice-grpc';
import { type CommandOptions, type CommandResult, runNyx } from './runCommand.ts';
import type { RunningMesh } from './RunningMesh.ts';

const PASSWORD = 'a password for tests';

/** A person who is signed in to a test mesh. */
export class TestOperator {
  readonly id: string;
  readonly email: string;
  readonly password = PASSWORD;
  readonly token: string;
  /** Their CLI profile, for NYX_CONFIG. */
  readonly profilePath: string;
  /** What the gateway tells the services about them, for `mesh.internal`. */
  readonly principal: Principal;
  readonly #connection: GatewayConnection;

  /** Spends an invitation or password code. */
  static async accept(mesh: RunningMesh, code: string): Promise<TestOperator> {
    const { signedIn } = await mesh.anonymous(SessionServiceDefinition).acceptInvitation({ code, password: PASSWORD });
    return new TestOperator(mesh, signedIn!);
  }

  private constructor(mesh: RunningMesh, { token, operator, organization }: SignedIn) {
    const { id, email, name, role, categories } = operator!;
    this.id = id;
    this.email = email;
    this.token = token;
    this.principal = { kind: 'ACTOR_KIND_OPERATOR', id, name, organizationId: organization!.id, role, categories };
    this.profilePath = join(mesh.folder, `cli-${organization!.id}-${id}.json`);
    writeJsonFile(this.profilePath, { server: mesh.server, token, url: mesh.url });
    this.#connection = mesh.connect(token);
  }

  /** A typed client through the gateway. */
  client<Definition extends CompatServiceDefinition>(definition: Definition): GatewayClient<Definition> {
    return this.#connection.client(definition);
  }

  nyx(args: string[], options?: CommandOptions): Promise<CommandResult> {
    return runNyx(this.profilePath, args, options);
  }
}
