// The frames of one run, fetched a reel at a time.

// Rows of numbers, from the levels that `core.data.frames.packed` made of them.
function unpack({ low, high, size, top, rises }) {
  const text = atob(rises)
  const length = text.length / size / low.length
  return low.map((least, row) => {
    const values = new Float32Array(length)
    const unit = (high[row] - least) / top
    for (let i = 0, at = row * length * size, level = 0; i < length; i++, at += size) {
      const rise = text.charCodeAt(at) + (size > 1 ? 256 * text.charCodeAt(at + 1) : 0)
      level = (level + rise) % 256 ** size
      values[i] = least + unit * level
    }
    return Object.assign(values, { low: least, high: high[row] })
  })
}

function developed(frame) {
  return {
    ...frame,
    answer: unpack(frame.answer)[0],
    units: frame.units.map(unpack),
    warps: frame.warps.map(warp => ({ ...warp, places: unpack(warp.places) })),
    pieces: unpack(frame.pieces),
    sums: unpack(frame.sums),
  }
}

async function ask(address, changes) {
  const url = new URL(address, location)
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, value)
  const response = await fetch(url)
  if (response.status === 202) return ask(address, changes)
  if (response.status === 400) throw new Error(await response.text())
  if (!response.ok) throw new Error("The server did not answer.")
  return response.json()
}

class Film {
  frames = new Map() // by step
  reels = 0 // fetched so far
  until = -1 // no frame up to this step is still to come
  trouble = ""

  constructor(changed) {
    this.changed = changed
  }

  follow(scene) {
    this.scene = scene
    this.kept = scene.kept && scene.still ? { ...scene.still, kept: true } : null
    if (scene.still && !scene.kept) this.frames.set(scene.still.step, scene.still)
    this.fetch()
  }

  // Whether frames of steps that the run has taken are on their way.
  get loading() {
    const { reach, reels } = this.scene
    return reach > 0 && this.until < reach && this.reels < reels && !this.trouble
  }

  // What can be shown, in order. The weights that early stopping kept come last.
  get timeline() {
    const taken = [...this.frames.values()].filter(frame => frame.step <= this.scene.reach)
    return [...taken.sort((a, b) => a.step - b.step), ...(this.kept ? [this.kept] : [])]
  }

  async fetch() {
    const { reach, reels, training, steps, address } = this.scene
    const wanted = training ? Math.min(steps, reach + steps / reels) : reach // a reel ahead
    if (this.fetching || this.ended || !wanted || this.until >= wanted || this.reels >= reels)
      return
    this.fetching = true
    try {
      const { frames, until } = await ask(address, { reel: this.reels })
      for (const frame of frames)
        if (!this.frames.has(frame.step)) this.frames.set(frame.step, frame)
      Object.assign(this, { until, reels: this.reels + 1, trouble: "" })
      this.changed()
    } catch (error) {
      this.trouble = `The replay could not be loaded. ${error.message}`
      this.changed()
      await new Promise(done => setTimeout(done, 3000))
    }
    this.fetching = false
    this.fetch()
  }
}
