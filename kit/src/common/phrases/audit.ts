export const AUDIT = {
  'audit.bad_checkpoint': "The checkpoint was edited, or is another organization's or another server's.",
  'chain.rewritten': 'The chain was rewritten at or before it: its hash is not the one recorded.',
  'chain.unlinked': 'It does not follow the event before it.',
  'chain.edited': 'It was edited or moved: its hash does not match.',
  'chain.misplaced': 'It is missing or out of place: event {sequence} stands there.',
  'chain.details_edited': 'Its details were edited.',
  'chain.cut': 'It is missing: the tail of the chain was cut.',
} as const;
