export { defaultKeymap, history, historyKeymap, invertedEffects, isolateHistory } from "@codemirror/commands";
export { SearchQuery, openSearchPanel, search, searchKeymap, setSearchQuery } from "@codemirror/search";
export { EditorState, StateEffect, StateField } from "@codemirror/state";
export { Decoration, EditorView, MatchDecorator, ViewPlugin, WidgetType, keymap, placeholder } from "@codemirror/view";
