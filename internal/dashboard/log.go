package dashboard

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"

	"github.com/regatta-fleet/regatta/internal/views"
)

// A page shows this much of a log's end. Lines alone are no bound, as a progress bar never ends its line.
const (
	shownLines = 1000
	shownBytes = 512 << 10
)

func (c *call) log(ctx context.Context, lines *int64) (io.ReadCloser, error) {
	if c.uid != "" {
		// A log is asked for by name, which a later job may have.
		if _, err := c.live(ctx); err != nil {
			return nil, err
		}
	}
	return c.views.Log(ctx, c.namespace, c.name, views.LogOptions{Pod: c.query.Get("pod"), Container: c.query.Get("container"), TailLines: lines})
}

func logTail(ctx context.Context, c *call) (*text, error) {
	log, err := c.log(ctx, new(int64(shownLines)))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	var (
		end bytes.Buffer
		cut bool
	)
	for err == nil {
		if _, err = io.CopyN(&end, log, shownBytes); end.Len() > shownBytes {
			end.Next(end.Len() - shownBytes)
			cut = true
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return &text{Text: end.String(), Cut: cut || bytes.Count(end.Bytes(), []byte("\n")) >= shownLines}, nil
}

func (s *site) downloadLog(w http.ResponseWriter, r *http.Request) {
	c, err := s.newCall(r)
	if err != nil {
		fail(w, err)
		return
	}
	log, err := c.log(r.Context(), nil)
	if err != nil {
		fail(w, err)
		return
	}
	defer log.Close()
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": c.name + ".log"}))
	if _, err := io.Copy(w, log); err != nil {
		// An orderly end would pass for the whole log.
		panic(http.ErrAbortHandler)
	}
}
