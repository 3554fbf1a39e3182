#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { addCompareCommand, addEmbedCommand } from './commands/compare.js';
import { addConversationsCommand, addScanCommand } from './commands/conversations.js';
import { addDiarizeCommand } from './commands/diarize.js';
import { addEnrollCommand } from './commands/enroll.js';
import { addEvaluateCommand } from './commands/evaluate.js';
import { addIdentifyCommand } from './commands/identify.js';
import { addModelsCommand } from './commands/models.js';
import { addSpeakersCommand } from './commands/speakers.js';
import { addTrackCommand } from './commands/track.js';
import { addVerifyCommand } from './commands/verify.js';
import { addFindCommand, addVoicesCommand } from './commands/voices.js';
import { addWorkerCommand } from './commands/worker.js';
import { examples } from './options.js';
import { EXIT_CODES, reportError } from './terminal.js';
import { tuneForLongRuns } from './tuning.js';

const program = new Command('whospoke')
  .description('Enrol people from their speech, then find who speaks in a clip, and when.')
  .version(version)
  .exitOverride()
  .configureOutput({
    outputError: (text) =>
      reportError(new Error(text.replace(/^error: |\n$/g, '').replace('\n', ' '))),
  })
  .addHelpText(
    'after',
    examples(
      'whospoke enroll voices/        # one subfolder per person',
      'whospoke identify clip.m4a',
      'whospoke track meeting.mp3',
      'whospoke track --help',
    ) + '\n\nExit codes: 0 done, 1 verify did not accept, 2 an error.',
  );

addEnrollCommand(program);
addIdentifyCommand(program);
addVerifyCommand(program);
addTrackCommand(program);
addDiarizeCommand(program);
addScanCommand(program);
addFindCommand(program);
addConversationsCommand(program);
addVoicesCommand(program);
addCompareCommand(program);
addEmbedCommand(program);
addEvaluateCommand(program);
addSpeakersCommand(program);
addModelsCommand(program);
addWorkerCommand(program);

tuneForLongRuns();

process.on('uncaughtException', (error) => {
  reportError(error);
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) reportError(error);
  else if (error.exitCode !== 0) process.exitCode = EXIT_CODES.error;
}
