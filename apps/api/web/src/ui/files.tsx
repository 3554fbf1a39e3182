import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { announce } from './announcements.js';
import { Icon } from './icon.js';

interface FileProps {
  onFiles(files: File[]): void;
  children: ComponentChildren;
}

/** A dropped folder looks like a file, and would fail as a lost connection does. */
function filesIn(transfer: DataTransfer | null): File[] {
  return [...(transfer?.items ?? [])].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    if (!entry?.isDirectory) return item.getAsFile() ?? [];
    announce('error', `${entry.name} is a folder. Drop the files that are in it.`);
    return [];
  });
}

export function DropZone({ onFiles, children, ...props }: FileProps & { class: string }): VNode {
  const [isOver, setOver] = useState(false);
  return (
    <div
      class={`${props.class} ${isOver ? 'over' : ''}`}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        // A dialog's zone lies within the page's.
        event.stopPropagation();
        event.preventDefault();
        setOver(false);
        const files = filesIn(event.dataTransfer);
        if (files.length > 0) onFiles(files);
      }}
    >
      {children}
    </div>
  );
}

export function FileButton({
  onFiles,
  multiple,
  accept,
  children,
}: FileProps & { multiple?: boolean; accept?: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        <Icon name="upload" /> {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        accept={accept}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          // Or choosing the same file again would be no change.
          currentTarget.value = '';
          if (files.length > 0) onFiles(files);
        }}
      />
    </>
  );
}
