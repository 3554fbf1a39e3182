// What the synthetic voices say. No apostrophes or colons: the text goes into an ffmpeg filter.

export const ENROLLMENT = [
  'The ferry leaves the north pier at seven every morning, unless the fog is thick enough to hide ' +
    'the lighthouse. Passengers who bring bicycles should join the short queue by the yellow gate. ' +
    'Hot drinks, cheese rolls and newspapers are sold on the upper deck during the whole voyage.',
  'To make a good vegetable soup, chop two onions and warm them gently in a little oil. Add carrots, ' +
    'beans and just enough water to cover them, then leave the pot alone for half an hour. ' +
    'Measure the salt with care, because you can always add more but you can never take it out.',
];

export const CLIP =
  'Could you tell me whether the library is open on Thursday evening, and how many books I may borrow?';

export const CONVERSATION = [
  ['slt', 'Good morning everyone. Shall we begin with the plans for the garden this spring?'],
  ['awb', 'Yes please. I measured the lower field, and there is room for twelve apple trees.'],
  ['rms', 'Twelve sounds like a lot of digging. Who is going to water them through the summer?'],
  ['slt', 'We could collect rain from the roof of the shed and run a pipe down the hill.'],
  ['kal', 'Sorry to interrupt, I have a parcel here and I need somebody to sign for it.'],
  ['awb', 'That must be the seeds. Leave it by the door and I will be with you in a moment.'],
  ['rms', 'Then it is settled. I will order the pipe today, and we start on Saturday.'],
] as const;
