import type { ModelRow, Recording, RecordingRow, SpeakerRow, Tables } from './tables.js';

/** The maps' values are replaced and never changed, so a shallow copy is a snapshot. */
export class MemoryTables implements Tables {
  #revision = 0;
  #speakers = new Map<string, SpeakerRow>();
  #recordings = new Map<string, readonly Recording[]>();
  #models = new Map<string, Readonly<Record<string, ModelRow>>>();

  copy(): MemoryTables {
    const copy = new MemoryTables();
    copy.#revision = this.#revision;
    copy.#speakers = new Map(this.#speakers);
    copy.#recordings = new Map(this.#recordings);
    copy.#models = new Map(this.#models);
    return copy;
  }

  async revision(): Promise<number> {
    return this.#revision;
  }

  async advanceRevision(): Promise<void> {
    this.#revision += 1;
  }

  async speakers(name?: string): Promise<SpeakerRow[]> {
    if (name === undefined) return [...this.#speakers.values()];
    const row = this.#speakers.get(name);
    return row ? [row] : [];
  }

  async putSpeaker(row: SpeakerRow): Promise<void> {
    this.#speakers.set(row.speaker, row);
  }

  async renameSpeaker(name: string, newName: string): Promise<void> {
    for (const row of await this.speakers(name)) {
      await this.putSpeaker({ ...row, speaker: newName });
    }
    this.#recordings.set(newName, await this.speech(name));
    await this.deleteSpeaker(name);
  }

  async deleteSpeaker(name: string): Promise<void> {
    this.#speakers.delete(name);
    this.#recordings.delete(name);
  }

  async recordings(name: string): Promise<RecordingRow[]> {
    return (await this.speech(name)).map((row) => ({ ...row, bytes: row.pcm.length }));
  }

  async speech(name: string, id?: string): Promise<Recording[]> {
    return (this.#recordings.get(name) ?? []).filter((row) => id === undefined || row.id === id);
  }

  async insertRecording(name: string, recording: Recording): Promise<void> {
    this.#recordings.set(name, [...(await this.speech(name)), recording]);
  }

  async deleteRecordings(name: string, id?: string): Promise<void> {
    const others = (await this.speech(name)).filter((row) => id !== undefined && row.id !== id);
    this.#recordings.set(name, others);
  }

  async models(sources: readonly string[], slots: readonly string[]): Promise<ModelRow[]> {
    return sources.flatMap((source) =>
      slots.flatMap((slot) => this.#models.get(source)?.[slot] ?? []),
    );
  }

  async putModel(row: ModelRow): Promise<void> {
    this.#models.set(row.source, { ...this.#models.get(row.source), [row.slot]: row });
  }

  async deleteModels(sources: readonly string[]): Promise<void> {
    for (const source of sources) this.#models.delete(source);
  }
}
