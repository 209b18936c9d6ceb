import { Component, type ReactNode } from 'react';
import { Blank } from './Blank.tsx';

interface Props {
  /** Names its contents at the start of a sentence, such as "The timeline". */
  what: string;
  /**
   * When this changes, the failed children are rendered again. Unlike a `key`, it lets the boundary catch an error in
   * their clean-up.
   */
  resetKey?: unknown;
  children: ReactNode;
}

interface State {
  fault?: string;
  resetKey?: unknown;
}

/**
 * An error boundary: a part that throws is replaced by its error, and the rest of the app stays in use. React drops
 * that part's state, so what the user types is kept outside components, in `useText` or a store.
 */
export class Boundary extends Component<Props, State> {
  override state: State = { resetKey: this.props.resetKey };

  static getDerivedStateFromError(error: unknown): State {
    return { fault: String(error) };
  }

  static getDerivedStateFromProps({ resetKey }: Props, state: State): State | null {
    return resetKey === state.resetKey ? null : { resetKey, fault: undefined };
  }

  override render(): ReactNode {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return (
      <div className="whole pane" role="alert">
        <Blank icon="warning" title={`${this.props.what} could not be shown`}>
          <p>This is a fault in Bugwalk. Your edits are kept, and jobs go on running.</p>
          <pre className="output" tabIndex={0}>
            {fault}
          </pre>
          <button className="primary" onClick={() => this.setState({ fault: undefined })}>
            Try again
          </button>
        </Blank>
      </div>
    );
  }
}
