import { RunningMesh } from './RunningMesh.ts';
import { TestOrganization } from './TestOrganization.ts';

/** A running mesh in which tests make their own tenants. */
export class TestMesh extends RunningMesh {
  newOrganization({ name }: { name?: string } = {}): Promise<TestOrganization> {
    return TestOrganization.create(this, name);
  }
}
