package store

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const connectTimeout = 5 * time.Second

// connector reads the URL for each connection, so that a new password needs no restart.
type connector struct{ urlFile string }

func (c connector) Driver() driver.Driver { return stdlib.GetDefaultDriver() }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	config, err := c.readURL()
	if err != nil {
		return nil, err
	}
	// A plan that is made for the values at hand picks the right index, and needs no state on a pooler.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := stdlib.GetConnector(*config).Connect(ctx)
	if err != nil {
		return nil, errors.New(whyNoConnection(err))
	}
	return conn, nil
}

// namesServer matches a URL, or libpq's keywords. pgx takes much else, such as an empty file
// or a URL in quotes, to mean a server on this machine, and would send it the password.
var namesServer = regexp.MustCompile(`^postgres(ql)?://|(^|\s)(host|service)\s*=`)

func (c connector) readURL() (*pgx.ConnConfig, error) {
	data, err := os.ReadFile(c.urlFile)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading its URL: %w", err)
	}
	url := strings.TrimSpace(string(data))
	config, err := pgx.ParseConfig(url)
	if err != nil || !namesServer.MatchString(url) {
		return nil, fmt.Errorf("%s holds no URL such as postgres://USER:PASSWORD@HOST/DATABASE, or names a certificate that cannot be read; "+
			"put nothing around the URL, and percent-encode any punctuation in the password", c.urlFile)
	}
	return config, nil
}

// whyNoConnection quotes nothing of err. A mistyped URL puts parts of the password where
// the host or the database should be, and pgx and the server both repeat those.
func whyNoConnection(err error) string {
	if refusal, is := errors.AsType[*pgconn.PgError](err); is {
		switch refusal.Code {
		case "28P01", "28000":
			return "PostgreSQL refused the login; check the user and password in the URL, and pg_hba.conf"
		case "3D000":
			return "PostgreSQL has no database of the name in the URL; create it"
		case "57P03":
			return "PostgreSQL is starting or stopping"
		}
		return "PostgreSQL refused the connection with SQLSTATE " + refusal.Code + "; see its log"
	}
	if _, is := errors.AsType[*net.DNSError](err); is {
		return "the host in PostgreSQL's URL cannot be resolved"
	}
	if _, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return "PostgreSQL's certificate is not trusted; check the host and sslrootcert in the URL"
	}
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return "PostgreSQL cannot be reached (" + errno.Error() + "); check that it runs at the address in the URL"
	}
	if errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err) {
		return "PostgreSQL did not answer in time"
	}
	return "the connection to PostgreSQL broke off; check the port and sslmode in the URL"
}
