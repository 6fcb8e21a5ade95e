import { Cleanup } from '@crowsnest/platform';
import { describe, expect, it } from 'vitest';
import { Api } from './api';
import { FakeGithub } from './fake-github/fake-github';
import { getGithubSchemas } from './github-schemas';

describe("the checks against GitHub's published schemas", () => {
  it('accept a skeleton, and name each field that is wrong', () => {
    const schemas = getGithubSchemas('repos/get');
    const repo = schemas.getSkeleton('full-repository');
    const wrong = { ...repo, description: 7, html_url: 'no uri', owner: { ...repo.owner, login: undefined } };

    expect(schemas.validateResponse('repos/get', 200, repo)).toEqual([]);
    expect(schemas.validateResponse('repos/get', 200, wrong)).toEqual(
      expect.arrayContaining([
        '/description must be string',
        '/html_url must match format "uri"',
        "/owner must have required property 'login'",
      ]),
    );
  });

  it('reject an undocumented status, an unexpected body and a malformed error', () => {
    expect(getGithubSchemas().validateResponse('repos/get', 201, {})).toHaveLength(1);
    expect(getGithubSchemas().validateResponse('repos/delete', 204, { deleted: true })).toHaveLength(1);
    expect(getGithubSchemas().validateError(422, { message: 'Validation Failed' })).toHaveLength(1);
  });

  it('make the fake GitHub reject a GraphQL query with an unknown field', () =>
    Cleanup.around(async (cleanup) => {
      const github = await FakeGithub.start(cleanup);
      github.addRepo({ stars: 12 });
      const query = (field) =>
        new Api(github.url, github.token).post('/graphql', {
          query: `{ node(id: "R_1") { ... on Repository { ${field} } } }`,
        });

      expect((await query('stargazerCount')).body).toEqual({ data: { node: { stargazerCount: 12 } } });
      expect((await query('starCount')).body.errors[0].message).toMatch(/Cannot query field "starCount"/);
    }));
});
