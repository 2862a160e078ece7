package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestURLFilesAsPeopleSaveThem(t *testing.T) {
	const url = "postgres://me:sesame@db.example/history?sslmode=disable"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(url + "\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for content, usable := range map[string]bool{
		url:               true,
		url + " \r\n\r\n": true,
		"\ufeff" + url:    true,
		utf16:             true,
		"user=me password=sesame host=db.example dbname=history": true,

		`"` + url + `"`:       false,
		"jdbc:" + url:         false,
		"DATABASE_URL=" + url: false,
	} {
		file := filepath.Join(t.TempDir(), "url")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		switch got, err := (connector{file}).readURL(); {
		case !usable:
			if err == nil || !strings.Contains(err.Error(), "nothing around the URL") || strings.Contains(err.Error(), "sesame") {
				t.Errorf("%q gave %v, want a refusal", content, err)
			}
		case err != nil:
			t.Errorf("%q gave %v", content, err)
		case got.Host != "db.example" || got.Password != "sesame" || got.Database != "history":
			t.Errorf("%q was read as database %q on %q", content, got.Database, got.Host)
		}
	}
}
