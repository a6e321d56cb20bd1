// Keeps the visitor's id in this browser. The first session's id becomes the lasting one.
export default function ({ data, setStateValue }) {
  const id = (localStorage.mlpPlaygroundVisitor ??= data.id)
  if (id !== data.id) setStateValue("id", id)
}
