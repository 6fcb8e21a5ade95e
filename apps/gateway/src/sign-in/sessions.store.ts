import { readOne } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys, hasExpired } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { DeleteItemCommand } from 'dynamodb-toolbox/entity/actions/delete';
import { PutItemCommand } from 'dynamodb-toolbox/entity/actions/put';

export interface Session {
  readonly id: string;
  readonly login: string;
  readonly secretHash: string;
}

@Injectable()
export class SessionsStore {
  constructor(private readonly entities: AccountEntities) {}

  async add(session: Session, end: Date): Promise<void> {
    await this.entities.session
      .build(PutItemCommand)
      .item({ ...session, expiresAt: Math.floor(end.getTime() / 1000) })
      .send();
  }

  async get(id: string, now: Date): Promise<Session | undefined> {
    const item = await readOne(this.entities.session, accountKeys.session({ id }));
    return item && !hasExpired(item, now) ? item : undefined;
  }

  async remove(id: string): Promise<void> {
    await this.entities.session.build(DeleteItemCommand).key({ id }).send();
  }
}
