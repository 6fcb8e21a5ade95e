import * as z from 'zod';
import {
  commitSha,
  direction,
  line,
  listQuerySchema,
  markdown,
  oneOf,
  positiveNumber,
  required,
  since,
} from './fields';

export const commentBodySchema = z.object({ body: required(markdown) });

const side = z.preprocess(
  (input) => (typeof input === 'string' ? input.toUpperCase() : input),
  z.enum(['LEFT', 'RIGHT']),
);

function nullAsAbsent<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

export const newReviewCommentSchema = commentBodySchema
  .extend({
    // A pull request that was created without `head_sha` shows an empty SHA, which clients send back.
    commit_id: z.union([z.literal(''), commitSha], 'must be a commit SHA').optional(),
    path: required(line(1_000)).optional(),
    line: nullAsAbsent(positiveNumber),
    side: nullAsAbsent(side),
    start_line: nullAsAbsent(positiveNumber),
    position: nullAsAbsent(positiveNumber),
    in_reply_to: nullAsAbsent(positiveNumber).describe('With this, only `body` is needed'),
  })
  .superRefine((comment, context) => {
    if (comment.start_line && comment.start_line > (comment.line ?? 0))
      context.addIssue({ code: 'custom', path: ['start_line'], message: 'must not come after line' });
    for (const field of ['commit_id', 'path'] as const) {
      if (!comment.in_reply_to && comment[field] === undefined)
        context.addIssue({ code: 'custom', path: [field], message: 'is required' });
    }
  });
export type NewReviewComment = z.infer<typeof newReviewCommentSchema>;

export const commentQuerySchema = listQuerySchema.extend({
  sort: oneOf('created', 'updated').default('created'),
  direction,
  since,
});
export type CommentQuery = z.infer<typeof commentQuerySchema>;

/** The API's word for each reaction, and the emoji that is stored. */
export const REACTION_EMOJI = {
  '+1': '👍',
  '-1': '👎',
  laugh: '😄',
  hooray: '🎉',
  confused: '😕',
  heart: '❤️',
  rocket: '🚀',
  eyes: '👀',
} as const;
export type ReactionContent = keyof typeof REACTION_EMOJI;
export type Emoji = (typeof REACTION_EMOJI)[ReactionContent];
export const REACTION_CONTENTS = Object.keys(REACTION_EMOJI) as [ReactionContent, ...ReactionContent[]];

export function toReactionContent(emoji: Emoji): ReactionContent {
  return REACTION_CONTENTS.find((word) => REACTION_EMOJI[word] === emoji) as ReactionContent;
}

/** `gh api -F content=+1` sends a number, and in a query an unescaped `+` arrives as a space. */
const reactionWord = z.preprocess(
  (input) => (input === 1 || input === ' 1' ? '+1' : input === -1 ? '-1' : input),
  oneOf(...REACTION_CONTENTS),
);
export const newReactionSchema = z.object({ content: reactionWord });
export const reactionQuerySchema = listQuerySchema.extend({ content: reactionWord.optional() });
export type ReactionQuery = z.infer<typeof reactionQuerySchema>;
