import { expect } from 'chai';
import { clientName } from '../src/settings/clientName.ts';

describe("a session's client", () => {
  it('is named by its browser and system, or else as it names itself', () => {
    const engine = 'AppleWebKit/537.36 (KHTML, like Gecko)';
    const agents = [
      `Mozilla/5.0 (Windows NT 10.0; Win64; x64) ${engine} Chrome/130.0.0.0 Safari/537.36 Edg/130.0.0.0`,
      `Mozilla/5.0 (Linux; Android 10; K) ${engine} Chrome/130.0.0.0 Mobile Safari/537.36`,
      `Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) ${engine} Version/18.0 Safari/604.1`,
      'grpc-node-js/1.14.7',
    ];

    expect(agents.map(clientName)).to.eql([
      'Edge · Windows',
      'Chrome · Android',
      'Safari · iOS',
      'grpc-node-js/1.14.7',
    ]);
  });
});
