import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Icon } from './icon.js';

interface FileProps {
  onFiles(files: File[]): void;
  children: ComponentChildren;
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
        const files = [...(event.dataTransfer?.files ?? [])];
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
