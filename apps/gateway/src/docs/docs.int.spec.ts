import { Cleanup } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Validator } from '@seriousme/openapi-schema-validator';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
let anyone;
beforeAll(async () => void ({ anyone } = await startGateway(cleanup)));
afterAll(() => cleanup.run());

describe('the gateway', () => {
  it('serves one valid OpenAPI document for all services', async () => {
    const { body } = await anyone.get('/openapi.json');
    expect(await new Validator().validate(body)).toEqual({ valid: true });
    expect(Object.keys(body.paths)).toEqual(
      expect.arrayContaining(['/api/v1/me', '/api/v1/events', '/api/v1/tickets/{id}']),
    );
  });
});
