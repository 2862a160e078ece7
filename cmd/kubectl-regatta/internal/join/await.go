package join

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second

var errTimedOut = errors.New("timed out")

// await calls look until it names no obstacle, and says each new one that lasts.
// It looks at least once, and the error of a timeout quotes the last obstacle.
func (s Session) await(ctx context.Context, timeout time.Duration, look func(context.Context) (obstacle string, err error)) error {
	began, said := time.Now(), ""
	for pause := firstPause; ; pause = min(pause*5/4, longestPause) {
		obstacle, err := look(ctx)
		switch waited := time.Since(began); {
		case err != nil || obstacle == "":
			return err
		case timeout > 0 && waited >= timeout:
			return fmt.Errorf("%w after %s. %s", errTimedOut, timeout, obstacle)
		case obstacle != said && waited > time.Second:
			said = obstacle
			s.Say("Waiting. " + obstacle)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
