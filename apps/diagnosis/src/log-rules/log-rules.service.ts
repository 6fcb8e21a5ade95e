import {
  ApiError,
  CursorCodec,
  DIAGNOSIS_LIMITS,
  validationError,
  type Caller,
  type LogRule,
  type LogRulePatch,
  type NewLogRule,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import { checkRulePattern } from '@crowsnest/extractor';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { v7 as timeOrderedUuid } from 'uuid';
import * as z from 'zod';
import { LogRulesStore } from '../storage/log-rules.store';

const cursors = new CursorCodec('log-rules', z.string());

@Injectable()
export class LogRulesService {
  constructor(
    private readonly clock: Clock,
    private readonly store: LogRulesStore,
  ) {}

  async list({ limit, cursor }: PageQuery): Promise<Page<LogRule>> {
    const after = cursors.decode(cursor) ?? '';
    return cursors.page(
      (await this.store.list()).filter(({ id }) => id > after),
      limit,
      ({ id }) => id,
    );
  }

  async create(fields: NewLogRule, caller: Caller): Promise<LogRule> {
    const rule = {
      id: timeOrderedUuid(),
      ...fields,
      updatedAt: this.clock.now().toISOString(),
      updatedBy: caller.login,
    };
    await this.store.change(caller, (rules) => {
      assertUsable(rule, rules);
      if (rules.length >= DIAGNOSIS_LIMITS.logRules) {
        throw new ApiError('limit-reached', `There can be at most ${DIAGNOSIS_LIMITS.logRules} log rules.`);
      }
      return [...rules, rule].sort((a, b) => (a.id < b.id ? -1 : 1));
    });
    return rule;
  }

  async update(id: string, patch: LogRulePatch, caller: Caller): Promise<LogRule> {
    const saved = await this.store.change(caller, (rules) => {
      const before = getRule(rules, id);
      const rule = { ...before, ...patch, updatedAt: this.clock.now().toISOString(), updatedBy: caller.login };
      assertUsable(rule, rules);
      return rules.map((known) => (known === before ? rule : known));
    });
    return getRule(saved, id);
  }

  async delete(id: string, caller: Caller): Promise<void> {
    await this.store.change(caller, (rules) => rules.toSpliced(rules.indexOf(getRule(rules, id)), 1));
  }
}

function getRule(rules: readonly LogRule[], id: string): LogRule {
  const rule = rules.find((known) => known.id === id.toLowerCase());
  if (!rule) throw new ApiError('not-found', 'There is no log rule with this id.');
  return rule;
}

function assertUsable({ id, pattern }: LogRule, rules: readonly LogRule[]): void {
  const message = checkRulePattern(pattern);
  if (message) throw validationError([{ field: 'pattern', message }]);
  const other = rules.find((known) => known.id !== id && known.pattern === pattern);
  if (other) throw new ApiError('name-taken', `The rule "${other.title}" has this pattern already.`);
}
