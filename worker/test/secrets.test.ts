import { expect } from 'chai';
import { Secrets } from '../src/secrets.ts';
import { settingsSchema } from '../src/settings.ts';

describe("a worker's secrets", () => {
  const servers = {
    a: { command: 'a', args: ['--token', 'in-an-argument'], env: { DSN: 'pg://u:in-a-url@db', MODE: 'readonly' } },
    b: { url: 'https://b.example/mcp?api_key=in-a-query', headers: { Authorization: 'Bearer in-a-header' } },
  };
  const env = {
    NYX_SERVER: 'localhost:1',
    NYX_WORKER_TOKEN: 'nyw_credential',
    LITELLM_API_KEY: 'none',
    NYX_MCP_SERVERS: JSON.stringify(servers),
  };
  const secrets = Secrets.of(settingsSchema.parse(env));

  it("are found wherever an MCP server's entry holds them, and ordinary words are left", () => {
    expect(secrets.scrub('in-an-argument in-a-url in-a-query in-a-header readonly none')).to.equal(
      '[redacted] [redacted] [redacted] [redacted] readonly none',
    );
  });

  describe('that are ordinary words', () => {
    const db = {
      command: 'db',
      args: ['postgresql://postgres:postgres@db', '--token', 'swordfish'],
      env: { AUTH_TYPE: 'password' },
    };
    const words = Secrets.of(settingsSchema.parse({ ...env, NYX_MCP_SERVERS: JSON.stringify({ db }) }));

    it('are left in ordinary text', () => {
      const text = 'systemctl status postgresql; sudo -u postgres psql; the password of swordfish';
      expect(words.scrub(text)).to.equal(text);
    });

    it('are masked where they stand as the credential', () => {
      expect(
        words.scrub('//postgres:postgres@db AUTH_TYPE=password {"AUTH_TYPE":"password"} --token swordfish'),
      ).to.equal('//postgres:[redacted]@db AUTH_TYPE=[redacted] {"AUTH_TYPE":"[redacted]"} --token [redacted]');
    });

    it("are masked anywhere in a server's refusal", () => {
      expect(words.scrubFailure('swordfish is wrong')).to.equal('[redacted] is wrong');
    });
  });

  it('do not leak piece by piece from an answer that is being written', () => {
    expect(secrets.scrubUnfinished('It is nyw_cred')).to.equal('It is ');
  });

  it('are not quoted when a setting is not JSON', () => {
    const { error } = settingsSchema.safeParse({ ...env, NYX_MCP_SERVERS: '{"a": hunter2}' });
    expect(error?.message).to.include('it must be JSON').and.not.include('hunter2');
  });
});
