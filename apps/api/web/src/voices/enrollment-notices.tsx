import type { VNode } from 'preact';
import type { Enrollment } from '../api.js';
import { Notice } from '../ui/feedback.js';

export function EnrollmentNotices({ added, failures, warnings }: Enrollment): VNode {
  return (
    <>
      {added === 0 && <Notice tone="warning">This voice already has that recording.</Notice>}
      {failures.map(({ label, error }) => (
        <Notice>
          {label}: {error.message}
        </Notice>
      ))}
      {warnings.map(({ message }) => (
        <Notice tone="warning">{message}</Notice>
      ))}
    </>
  );
}
