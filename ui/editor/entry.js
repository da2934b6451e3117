export { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
export { EditorState } from "@codemirror/state";
export { EditorView, drawSelection, keymap, placeholder } from "@codemirror/view";
