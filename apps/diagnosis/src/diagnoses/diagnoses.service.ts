import {
  ApiError,
  CursorCodec,
  DIAGNOSIS_LIMITS,
  type Diagnosis,
  type DiagnosisQuery,
  type Page,
} from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import { presentDiagnosis } from '../domain/present-diagnosis';
import { DiagnosesStore } from '../storage/diagnoses.store';

const cursors = new CursorCodec('diagnoses', z.string().min(1).max(100));

@Injectable()
export class DiagnosesService {
  constructor(private readonly store: DiagnosesStore) {}

  async list({ repo, limit, cursor }: DiagnosisQuery): Promise<Page<Diagnosis>> {
    const listed = await this.store.list(repo, limit + 1, cursors.decode(cursor));
    const { items, nextCursor } = cursors.page(listed, limit, ({ position }) => position);
    return { items: items.map(({ diagnosis }) => diagnosis), nextCursor };
  }

  async get(id: string): Promise<Diagnosis> {
    const stored = /^[\w-]{1,100}$/.test(id) ? await this.store.find(id) : undefined;
    if (stored) return presentDiagnosis(id, stored);
    throw new ApiError(
      'not-found',
      `There is no diagnosis with this id. Each is kept for ${DIAGNOSIS_LIMITS.retentionDays} days.`,
    );
  }
}
