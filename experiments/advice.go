package experiments

import "runexp/experiments/internal/config"

// WithKeys words an error's advice as a config's keys, and not as flags. It returns nil for nil.
func WithKeys(err error) error {
	if err == nil {
		return nil
	}
	return keyError{err}
}

type keyError struct{ error }

func (e keyError) Error() string { return config.Front().Text(e.error) }

func (e keyError) Unwrap() error { return e.error }
