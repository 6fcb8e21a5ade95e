import { z } from 'zod';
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
  (typed) => (typeof typed === 'string' ? typed.toUpperCase() : typed),
  z.enum(['LEFT', 'RIGHT']),
);

function unlessNull<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((given) => given ?? undefined, schema.optional()).optional();
}

export const newReviewCommentSchema = commentBodySchema
  .extend({
    // A pull request whose head nobody gave shows its SHA as empty.
    commit_id: z.union([z.literal(''), commitSha], 'must be a commit SHA').optional(),
    path: required(line(1_000)).optional(),
    line: unlessNull(positiveNumber),
    side: unlessNull(side),
    start_line: unlessNull(positiveNumber),
    position: unlessNull(positiveNumber),
    in_reply_to: unlessNull(positiveNumber).describe('With this, only `body` is needed'),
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

export function reactionContentOf(emoji: Emoji): ReactionContent {
  return REACTION_CONTENTS.find((word) => REACTION_EMOJI[word] === emoji) as ReactionContent;
}

/** `gh api -F content=+1` sends a number, and in a query an unescaped `+` arrives as a space. */
const reactionWord = z.preprocess(
  (typed) => (typed === 1 || typed === ' 1' ? '+1' : typed === -1 ? '-1' : typed),
  oneOf(...REACTION_CONTENTS),
);
export const newReactionSchema = z.object({ content: reactionWord });
export const reactionQuerySchema = listQuerySchema.extend({ content: reactionWord.optional() });
export type ReactionQuery = z.infer<typeof reactionQuerySchema>;
