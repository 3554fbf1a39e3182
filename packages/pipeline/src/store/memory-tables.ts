import type { ModelRow, Recording, RecordingRow, SpeakerRow, Tables } from './tables.js';

/** The maps' values are replaced and never changed, so a shallow copy is a snapshot. */
export class MemoryTables implements Tables {
  private changes = 0;
  private speakersByName = new Map<string, SpeakerRow>();
  private recordingsByName = new Map<string, readonly Recording[]>();
  private modelsBySource = new Map<string, Readonly<Record<string, ModelRow>>>();

  copy(): MemoryTables {
    const copy = new MemoryTables();
    copy.changes = this.changes;
    copy.speakersByName = new Map(this.speakersByName);
    copy.recordingsByName = new Map(this.recordingsByName);
    copy.modelsBySource = new Map(this.modelsBySource);
    return copy;
  }

  async revision(): Promise<number> {
    return this.changes;
  }

  async advanceRevision(): Promise<void> {
    this.changes += 1;
  }

  async speakers(name?: string): Promise<SpeakerRow[]> {
    if (name === undefined) return [...this.speakersByName.values()];
    const row = this.speakersByName.get(name);
    return row ? [row] : [];
  }

  async putSpeaker(row: SpeakerRow): Promise<void> {
    this.speakersByName.set(row.speaker, row);
  }

  async renameSpeaker(name: string, newName: string): Promise<void> {
    for (const row of await this.speakers(name)) {
      await this.putSpeaker({ ...row, speaker: newName });
    }
    this.recordingsByName.set(newName, await this.speech(name));
    await this.deleteSpeaker(name);
  }

  async deleteSpeaker(name: string): Promise<void> {
    this.speakersByName.delete(name);
    this.recordingsByName.delete(name);
  }

  async recordings(name: string): Promise<RecordingRow[]> {
    return (await this.speech(name)).map((row) => ({ ...row, bytes: row.pcm.length }));
  }

  async speech(name: string, id?: string): Promise<Recording[]> {
    return (this.recordingsByName.get(name) ?? []).filter(
      (row) => id === undefined || row.id === id,
    );
  }

  async insertRecording(name: string, recording: Recording): Promise<void> {
    this.recordingsByName.set(name, [...(await this.speech(name)), recording]);
  }

  async deleteRecordings(name: string, id?: string): Promise<void> {
    const others = (await this.speech(name)).filter((row) => id !== undefined && row.id !== id);
    this.recordingsByName.set(name, others);
  }

  async models(sources: readonly string[], slots: readonly string[]): Promise<ModelRow[]> {
    return sources.flatMap((source) =>
      slots.flatMap((slot) => this.modelsBySource.get(source)?.[slot] ?? []),
    );
  }

  async putModel(row: ModelRow): Promise<void> {
    this.modelsBySource.set(row.source, {
      ...this.modelsBySource.get(row.source),
      [row.slot]: row,
    });
  }

  async deleteModels(sources: readonly string[]): Promise<void> {
    for (const source of sources) this.modelsBySource.delete(source);
  }
}
