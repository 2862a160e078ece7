package installed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var errNoVolume = errors.New("a volume's ConfigMap or Secret does not exist yet")

// mount writes the files of the container's ConfigMaps and Secrets below root.
func (n *Node) mount(ctx context.Context, pod *corev1.Pod, root string) error {
	for _, volume := range pod.Spec.Volumes {
		files, err := n.filesOf(ctx, pod, volume, root)
		if apierrors.IsNotFound(err) {
			return errNoVolume
		}
		if err != nil {
			return err
		}
		for _, mount := range pod.Spec.Containers[0].VolumeMounts {
			for name, content := range files {
				if mount.Name != volume.Name || cmp.Or(mount.SubPath, name) != name {
					continue
				}
				path := filepath.Join(root, mount.MountPath)
				if mount.SubPath == "" {
					path = filepath.Join(path, name)
				}
				if present, _ := os.ReadFile(path); bytes.Equal(present, content) {
					continue // The container may be reading it.
				}
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (n *Node) filesOf(ctx context.Context, pod *corev1.Pod, volume corev1.Volume, root string) (map[string][]byte, error) {
	switch {
	case volume.Secret != nil:
		var secret corev1.Secret
		err := n.client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: volume.Secret.SecretName}, &secret)
		return secret.Data, err
	case volume.ConfigMap != nil:
		var configMap corev1.ConfigMap
		err := n.client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: volume.ConfigMap.Name}, &configMap)
		files := map[string][]byte{}
		for name, text := range configMap.Data {
			files[name] = []byte(confine(text, pod.Status.PodIP, root))
		}
		return files, err
	}
	return nil, nil
}

var (
	anyAddress = regexp.MustCompile(`(?m)([bB]indAddress: ["']?):`)
	webhookKey = regexp.MustCompile(`(?m)^webhook:$`)
	viewsKey   = regexp.MustCompile(`(?m)^visibilityServer:$`)
	absolute   = regexp.MustCompile(`(?m)(certDir: )/`)
)

// confine does to a Configuration what a container's namespaces would: its servers get the Pod's address, and its files the Pod's root.
func confine(configuration, address, root string) string {
	configuration = anyAddress.ReplaceAllString(configuration, "${1}"+address+":")
	configuration = webhookKey.ReplaceAllString(configuration, "webhook:\n  host: "+address)
	configuration = viewsKey.ReplaceAllString(configuration, "visibilityServer:\n  bindAddress: "+address)
	return absolute.ReplaceAllString(configuration, "${1}"+root+"/")
}

func (n *Node) writeCredentials(ctx context.Context, pod *corev1.Pod, path string) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}}
	request := &authenticationv1.TokenRequest{}
	if err := n.client.SubResource("token").Create(ctx, account, request); err != nil {
		return err
	}
	file, err := clientcmd.LoadFromFile(n.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	file.AuthInfos[file.Contexts[file.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: request.Status.Token}
	return clientcmd.WriteToFile(*file, path)
}
