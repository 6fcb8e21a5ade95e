import { expect, it } from 'vitest';
import { maskSecrets } from './secrets';

const SECRET = 'x7Kq'.repeat(10);

it.each([
  [`clone with ghp_${SECRET}`, 'clone with ***'],
  [`github_pat_11${SECRET} glpat-${SECRET} xoxb-12-${SECRET} npm_${SECRET}`, '*** *** *** ***'],
  [`AKIA${'Q7'.repeat(8)} eyJ${SECRET}.eyJ${SECRET}.${SECRET}`, '*** ***'],
  [`cnt_${'0a'.repeat(16)}_${SECRET}`, '***'],
  ['postgres://app:p@ss/word@db.example:5432/shop', 'postgres://app:***@db.example:5432/shop'],
  [`https://${SECRET}@git.example/a.git`, 'https://***@git.example/a.git'],
  [
    `GET https://s3.example/a?X-Amz-Credential=${SECRET}&X-Amz-Expires=60&X-Amz-Signature=${SECRET} failed`,
    'GET https://s3.example/a?X-Amz-Credential=***&X-Amz-Expires=60&X-Amz-Signature=*** failed',
  ],
  [`https://blob.example/log?sv=2024&sig=${SECRET}%3D`, 'https://blob.example/log?sv=2024&sig=***'],
  [`https://hooks.slack.com/services/T1/B2/${SECRET}`, 'https://hooks.slack.com/services/***'],
  [`curl -H "Authorization: Bearer ${SECRET}" -u bot:hunter2 x`, 'curl -H "Authorization: Bearer ***" -u bot:*** x'],
  ['DB_PASSWORD=hunter2 AWS_SECRET_ACCESS_KEY="a b" ./run', 'DB_PASSWORD=*** AWS_SECRET_ACCESS_KEY=*** ./run'],
  ['{"user": "bot", "apiKey": "hunter2"}', '{"user": "bot", "apiKey": ***}'],
  ['  NPM_TOKEN: swordfish', '  NPM_TOKEN: ***'],
  ['docker login -u bot -p hunter2 && deploy --api-key hunter2', 'docker login -u bot -p *** && deploy --api-key ***'],
  [`key: -----BEGIN PRIVATE KEY-----\\n${SECRET}\\n-----END PRIVATE KEY-----`, 'key: -----BEGIN PRIVATE KEY-----***'],
])('masks %s', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

it.each([
  "unable to access 'https://me@corp.example:V@git.example/x.git/'",
  'Authorization: ApiKey V',
  'Authorization: Negotiate V',
  'headers: Authorization=[Bearer V]',
  '"Cookie": "session=V"',
  ...['DB_PASS', 'DEPLOY_KEY', 'SECRET_KEY_BASE', 'JWT_SECRET_PROD'].map((name) => `failed with ${name}: V`),
  ...['MYSQL_PWD', 'PASS', 'KEY', 'appKey', 'stripe.key', '-Dsonar.login'].map((name) => `run ${name}=V now`),
  ...['--key', '--pass', '-storepass'].map((flag) => `sign ${flag} V app`),
  'aws configure set aws_secret_access_key V',
  'npm config set //r.example/:_authToken V',
  '<password>V</password>',
  String.raw`{\"password\":\"V\"}`,
  'curl -H "PRIVATE-TOKEN: V" -H "X-Api-Key: V" x',
  '[main] INFO password: V',
  'DB_PASSWORD=ab;V',
  String.raw`password="a\"V"`,
  'mysql -u root -pV shop',
  'sshpass -p V ssh host',
])('masks V in %s', (text) => {
  expect(maskSecrets(text.replace(/(?:\b|(?<=-p))V\b/g, 'correcthorsebattery'))).not.toContain('horse');
});

it.each([
  'AssertionError: expected sort_key=name but got sort_key=date',
  'error: Unexpected token: identifier1',
  'GET http://localhost:3000/x?code=404 failed',
  '--- PASS: TestTotal',
  'PASS: tests/cart',
  'mysql -h db --port 3306',
  'SyntaxError: Unexpected token: punc (})',
  'error: invalid token in header',
  'http://localhost:4873/@acme/ui failed at commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b',
  'git@git.example:acme/api.git',
  'PWD=/home/runner npm_config_user_agent=npm',
  'test_password_reset (tests.AuthTest) ... FAIL',
])('leaves %s alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});
